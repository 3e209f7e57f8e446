// Package recording is the file that keeps a run's steps and its worst episodes,
// as docs/guides/recordings.md lays it out. A saved episode is a short one. The package
// runs no world and draws no conclusion.
package recording

import (
	"encoding/binary"
	"hash/crc32"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// format is the version that is written.
const format = 1

// FileName is the recording's name in a run's folder.
const FileName = "recording.bin"

// magic, the format and a line break open the file.
const magic = "simulate recording "

// The kinds of block, in the order they come.
const (
	headerBlock  = 'H'
	stepsBlock   = 'S'
	episodeBlock = 'E'
	endingBlock  = 'Z'
)

const (
	// headSize holds a block's kind, its payload's size and checksum, and a checksum of those.
	headSize = 13
	// maxBlock bounds a payload, packed or not.
	maxBlock = 32 << 20
	// maxSteps bounds the packed steps of a run.
	maxSteps = 1 << 30
	// maxText bounds all of a file's JSON, unpacked.
	maxText = 16 << 20
)

// maxTextOf bounds the JSON of one block, which can take a hundred times its size to decode.
func maxTextOf(kind byte) int {
	if kind == headerBlock {
		return 2 << 20
	}
	return 1 << 20
}

// Header says what was recorded.
type Header struct {
	// World names the world, and Build its code.
	World string `json:"world"`
	Build string `json:"build,omitempty"`
	// Runtime is empty in the first recordings, whose Build covers only the entry file of each package.
	Runtime  string       `json:"runtime,omitempty"`
	Schema   world.Schema `json:"schema"`
	Timestep float64      `json:"timestep"`
	Origin   Origin       `json:"origin"`
	// Legend is a plain game's. The first recordings have none.
	Legend *layout.Legend `json:"legend,omitempty"`
	// Settings are those of the scenario that bear on a step, by dotted key.
	Settings map[string]string `json:"settings"`
	// Solver is what the world said of its engine.
	Solver  world.Solver `json:"solver,omitzero"`
	Virtual bool         `json:"virtual,omitempty"`
	// Excerpt marks a saved episode: its steps are those around its one episode.
	Excerpt bool `json:"excerpt,omitempty"`
	// Inferred marks a run against a server of the user's own, whose causes are inferred.
	Inferred bool `json:"inferred,omitempty"`
}

// Ending closes a recording that was written to its end.
type Ending struct {
	// Started and Digest are those of the run's report.
	Started time.Time `json:"started,omitzero"`
	Digest  string    `json:"digest,omitempty"`
	// Cut says why the steps end before the run did.
	Cut string `json:"cut,omitempty"`
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli()) }

var packer = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false)) // the options are valid
	return encoder
})

var unpacker = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBlock)) // likewise
	return decoder
})

// pack makes a block in a buffer.
func pack(buffer []byte, kind byte, content []byte) []byte {
	block := packer().EncodeAll(content, append(buffer[:0], make([]byte, headSize)...))
	block[0] = kind
	binary.LittleEndian.PutUint32(block[1:], uint32(len(block)-headSize))
	binary.LittleEndian.PutUint32(block[5:], checksum(block[headSize:]))
	binary.LittleEndian.PutUint32(block[9:], checksum(block[:9]))
	return block
}
