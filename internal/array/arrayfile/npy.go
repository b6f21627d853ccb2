package arrayfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

const (
	npyMagic         = "\x93NUMPY"
	npyAlignment     = 64
	longestNPYHeader = 1 << 20
)

var errShortHeader = errors.New("the file is cut short: it ends inside its header")

// readNPY reads the header of a .npy file that is length bytes long.
func readNPY(file io.Reader, length int64) (*layout, error) {
	text, offset, err := readNPYHeader(file)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errShortHeader
	}
	if err != nil {
		return nil, err
	}
	header, err := parseLiteral(text)
	if err != nil {
		return nil, err
	}
	order := header.lookup("fortran_order").text
	if order != "True" && order != "False" {
		return nil, errMalformed
	}
	found := &layout{offset: offset, length: length - offset}
	if found.shape, err = header.lookup("shape").extents(); err != nil {
		return nil, err
	}
	found.fortran = order == "True" && len(found.shape) > 1
	found.element, err = parseDescr(header.lookup("descr"))
	return found, err
}

func readNPYHeader(file io.Reader) (text string, end int64, err error) {
	var start [len(npyMagic) + 2]byte
	n, err := io.ReadFull(file, start[:])
	if !strings.HasPrefix(npyMagic, string(start[:min(n, len(npyMagic))])) {
		return "", 0, diag.New(diag.Job, "not a NumPy .npy file").
			WithHint("numpy.save writes one; a file of bare elements must be named .bin or .raw")
	}
	if err != nil {
		return "", 0, err
	}
	major, minor := start[len(npyMagic)], start[len(npyMagic)+1]
	if major < 1 || major > 3 || minor != 0 {
		return "", 0, fmt.Errorf("its .npy version is %d.%d, and only 1.0 to 3.0 are known", major, minor)
	}
	var lengthBytes [4]byte
	width := 4
	if major == 1 {
		width = 2
	}
	if _, err := io.ReadFull(file, lengthBytes[:width]); err != nil {
		return "", 0, err
	}
	length := binary.LittleEndian.Uint32(lengthBytes[:])
	if length > longestNPYHeader {
		return "", 0, fmt.Errorf("its header claims %d bytes, and the limit is %d", length, longestNPYHeader)
	}
	header := make([]byte, length)
	_, err = io.ReadFull(file, header)
	return string(header), int64(len(start) + width + len(header)), err
}

// npyHeader is all that comes before the elements, in the oldest version that has room for it.
func npyHeader(t *dtype.Type, shape dtype.Shape) []byte {
	var extents strings.Builder
	for _, extent := range shape {
		fmt.Fprintf(&extents, "%d, ", extent)
	}
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%s), }", formatDescr(t), extents.String())
	version, width := byte(1), 2
	if len(text)+npyAlignment > math.MaxUint16 {
		version, width = 2, 4
	}
	header := append([]byte(npyMagic), version, 0)
	padding := -(len(header) + width + len(text) + 1) & (npyAlignment - 1)
	text += strings.Repeat(" ", padding) + "\n"
	header = append(header, binary.LittleEndian.AppendUint32(nil, uint32(len(text)))[:width]...)
	return append(header, text...)
}
