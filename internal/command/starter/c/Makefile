# On Debian or Ubuntu: apt install clang lld wasi-libc libclang-rt-dev-wasm32.
# With wasi-sdk: make WASM_CC=/opt/wasi-sdk/bin/clang
WASM_CC = clang
SOURCES = world.c

# -g lets simulate name lines and variables, and with --stack-first a full stack is a fault.
world.wasm: $(SOURCES) simulate.h
	$(WASM_CC) --target=wasm32-wasi -mexec-model=reactor -Wl,--stack-first -O2 -g -o $@ $(SOURCES)

# The same game as a program, for `world: {exec: [./world]}`. Fused arithmetic would change its results.
world: $(SOURCES) simulate.h
	$(CC) -O2 -ffp-contract=off -o $@ $(SOURCES) -lm
