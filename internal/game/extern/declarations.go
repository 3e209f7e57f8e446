package extern

import _ "embed"

// Declarations is the text of simulate.d.ts: the types of world, room and behaviour modules.
//
//go:embed simulate.d.ts
var Declarations string
