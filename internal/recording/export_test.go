package recording

import "bytes"

const firstLine = magic + "1\n"

// Unpack returns the content of each block.
func Unpack(file []byte) (contents [][]byte) {
	blocks := &blockReader{file: bytes.NewReader(file), at: int64(len(firstLine))}
	for _, err := blocks.next(); err == nil; _, err = blocks.next() {
		content, _ := unpacker().DecodeAll(blocks.payload, nil)
		contents = append(contents, content)
	}
	return contents
}

// Pack makes a file of blocks.
func Pack(kinds string, contents ...[]byte) []byte {
	file := []byte(firstLine)
	for i, content := range contents {
		file = append(file, pack(nil, kinds[i], content)...)
	}
	return file
}
