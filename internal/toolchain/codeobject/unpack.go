package codeobject

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/gpujob/gpujob/internal/diag"
)

// mostUnpacked bounds what the compressed parts of one file may grow to.
const mostUnpacked = 1 << 30

// method is a way to compress. The first two are numbered as in a bundle's header.
type method int

const (
	methodZlib method = 0
	methodZstd method = 1
	methodLZ4  method = -1
)

// stream is compressed data.
type stream struct {
	method method
	data   []byte
	size   uint64 // once unpacked
}

func (r *reader) unpack(what string, s stream) ([]byte, error) {
	if s.size > r.room {
		return nil, diag.New(diag.Job, "the %s unpacks to more than %d MiB, which is the most that gpujob reads", what, mostUnpacked>>20)
	}
	r.room -= s.size
	plain, err := s.read()
	if err != nil && !errors.Is(err, zstd.ErrMagicMismatch) {
		return nil, damaged(what, "it cannot be unpacked (%v)", err)
	}
	if uint64(len(plain)) != s.size {
		return nil, damaged(what, "it does not unpack to the %d bytes that its header says", s.size)
	}
	return plain, nil
}

// read takes memory in step with what the data really holds, whatever size it claims.
func (s stream) read() ([]byte, error) {
	var source io.Reader
	var err error
	switch s.method {
	case methodLZ4:
		const bestRatio = 255
		plain := make([]byte, min(s.size, bestRatio*uint64(len(s.data))))
		n, err := lz4.UncompressBlock(s.data, plain)
		return plain[:n], err
	case methodZlib:
		source, err = zlib.NewReader(bytes.NewReader(s.data))
	case methodZstd:
		// Padding may follow the stream. With four more bytes, any amount of it reads as a frame with the wrong magic.
		padded := io.MultiReader(bytes.NewReader(s.data), bytes.NewReader(make([]byte, 4)))
		// With one goroutine the decoder starts none, and needs no closing.
		source, err = zstd.NewReader(padded, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(mostUnpacked))
	default:
		err = errors.New("unknown method")
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(source, int64(s.size)+1))
}
