package recording

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/layout"
)

// Recording is an opened recording. Its steps stay in the file until they are asked for.
type Recording struct {
	Header
	Layout   *layout.Schema
	Episodes []*Episode
	// Ending is nil if the file does not reach it.
	Ending *Ending
	// Damaged says that a block is not as it was written.
	Damaged bool

	file io.ReaderAt
	// The whole blocks of steps lie from stepsBegin to stepsEnd.
	stepsBegin, stepsEnd int64
	text                 int
}

var errDamaged = errors.New("a block is damaged")

// Read opens a recording as far as it goes. It fails only if there is no header.
func Read(file io.ReaderAt) (*Recording, error) {
	start, err := readFormat(file)
	if err != nil {
		return nil, err
	}
	r, blocks := &Recording{file: file}, &blockReader{file: file, at: start}
	if kind, err := blocks.next(); err != nil || kind != headerBlock || !r.decode(kind, blocks.payload, &r.Header) {
		return nil, errors.New("the recording is cut off, damaged or too large in its header, so nothing can be read from it")
	}
	if r.Layout, err = layout.Compile(r.Schema); err != nil || r.Timestep <= 0 {
		return nil, errors.New("the recording's header has no valid schema and timestep")
	}
	r.Layout.SetLegend(r.Legend)
	r.stepsBegin, r.stepsEnd = blocks.at, blocks.at
	for r.Ending == nil {
		begin := blocks.at
		kind, err := blocks.next()
		switch {
		case errors.Is(err, io.EOF):
			return r, nil
		case errors.Is(err, errDamaged) && blocks.at > begin:
			r.Damaged = true
		case err != nil && !errors.Is(err, errDamaged):
			return nil, err
		case err != nil || !r.take(kind, begin, blocks):
			// Nonsense under a right checksum is no accident, so nothing after it is worth the time.
			r.Damaged = true
			return r, nil
		}
	}
	return r, nil
}

func readFormat(file io.ReaderAt) (start int64, err error) {
	line, err := bufio.NewReader(io.NewSectionReader(file, 0, 32)).ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	number, isOurs := strings.CutPrefix(strings.TrimSpace(line), magic)
	version, err := strconv.Atoi(number)
	switch {
	case !isOurs || err != nil || version < 1:
		return 0, errors.New("not a recording; give a folder that --out wrote, or a file that explain --save wrote")
	case version > format:
		return 0, fmt.Errorf("the recording is in format %d, and this simulate reads up to format %d; upgrade it", version, format)
	case strings.HasSuffix(line, "\r\n"):
		return 0, errors.New("the recording's line endings were converted, which ruins it; mark it as binary in .gitattributes")
	}
	return int64(len(line)), nil
}

// take reports whether a block that passed its checksum makes sense.
func (r *Recording) take(kind byte, begin int64, blocks *blockReader) bool {
	switch kind {
	case stepsBlock:
		// Steps after a gap cannot be decoded.
		if begin == r.stepsEnd {
			r.stepsEnd = blocks.at
		}
	case episodeBlock:
		episode := &Episode{}
		if !r.decode(kind, blocks.payload, episode) || !episode.fits(r.Layout) {
			return false
		}
		r.Episodes = append(r.Episodes, episode)
	case endingBlock:
		return r.decode(kind, blocks.payload, &r.Ending)
	}
	return true
}

func (r *Recording) decode(kind byte, payload []byte, into any) bool {
	text, err := unpacker().DecodeAll(payload, nil)
	r.text += len(text)
	return err == nil && len(text) <= maxTextOf(kind) && r.text <= maxText && json.Unmarshal(text, into) == nil
}

// Flaw says in a sentence how the recording falls short of its run, or is empty.
func (r *Recording) Flaw() string {
	switch {
	case r.Damaged:
		return "The recording is damaged, or past a limit of its format. Only the steps before that, and the episodes that are whole, can be read."
	case r.Ending == nil:
		return "The recording is cut off, and was read as far as it goes."
	case r.Ending.Cut != "":
		return "The recording's steps were cut before the run's end: " + r.Ending.Cut + "."
	}
	return ""
}

// Steps visits the journal's calls, until visit fails. Damage ends them early and sets Damaged.
func (r *Recording) Steps(visit func(*journal.Call) error) error {
	calls, blocks := journal.NewReader(r.Layout), &blockReader{file: r.file, at: r.stepsBegin}
	var content []byte
	for blocks.at < r.stepsEnd {
		if _, err := blocks.next(); err != nil {
			return fmt.Errorf("the recording changed while it was read: %w", err)
		}
		var err error
		if content, err = unpacker().DecodeAll(blocks.payload, content[:0]); err != nil {
			r.Damaged = true
			return nil
		}
		if err := calls.Read(content, visit); errors.Is(err, journal.ErrMalformed) {
			r.Damaged = true
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

type blockReader struct {
	file    io.ReaderAt
	at      int64
	payload []byte
}

// next reads a block. It moves past a damaged payload, but not past a damaged head.
func (b *blockReader) next() (kind byte, err error) {
	var head [headSize]byte
	if n, err := b.file.ReadAt(head[:], b.at); n < headSize {
		return 0, err
	}
	size := int(binary.LittleEndian.Uint32(head[1:]))
	if checksum(head[:9]) != binary.LittleEndian.Uint32(head[9:]) || size < 0 || size > maxBlock {
		return 0, errDamaged
	}
	b.payload = slices.Grow(b.payload[:0], size)[:size]
	if n, err := b.file.ReadAt(b.payload, b.at+headSize); n < size {
		return 0, err
	}
	if b.at += int64(headSize + size); checksum(b.payload) != binary.LittleEndian.Uint32(head[5:]) {
		return 0, errDamaged
	}
	return head[0], nil
}
