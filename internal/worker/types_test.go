package worker

import (
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/testenv"
)

func TestATypeThatIsUsedTwiceIsSentOnce(t *testing.T) {
	doubled := dtype.I16.Type()
	for range 12 {
		doubled = dtype.NewStruct("pair", []dtype.Field{{Name: "a", Type: doubled}, {Name: "b", Type: doubled, Count: 1}})
	}
	sent, err := msgpack.Marshal([]*dtype.Type{doubled, nil})
	testenv.Must(t, err)
	var got []*dtype.Type
	testenv.Must(t, msgpack.Unmarshal(sent, &got))
	if len(sent) > 2000 || !got[0].Equal(doubled) || got[0].Name != "pair" || got[0].Align != 2 || got[1] != nil {
		t.Errorf("%d bytes gave %+v", len(sent), got)
	}
}
