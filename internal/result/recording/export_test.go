package recording

import "bytes"

const firstLine = magic + "1\n"

// Unpack returns the kind and the content of each block.
func Unpack(file []byte) (kinds []byte, contents [][]byte) {
	blocks := &blockReader{file: bytes.NewReader(file), at: int64(len(firstLine))}
	for kind, err := blocks.next(); err == nil; kind, err = blocks.next() {
		content, _ := unpacker().DecodeAll(blocks.payload, nil)
		kinds, contents = append(kinds, kind), append(contents, content)
	}
	return kinds, contents
}

// Pack makes a file of blocks.
func Pack(kinds string, contents ...[]byte) []byte {
	file := []byte(firstLine)
	for i, content := range contents {
		file = append(file, pack(nil, kinds[i], content)...)
	}
	return file
}
