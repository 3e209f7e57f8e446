# Builds each world as WebAssembly and as a program.
# On Debian or Ubuntu: apt install clang lld wasi-libc libclang-rt-dev-wasm32.
WASM_CC = clang
HEADERS = ../../internal/game/wasm/simulate.h boxes/boxes.h

all: world.wasm pile.wasm world pile

%.wasm: %.c $(HEADERS)
	$(WASM_CC) --target=wasm32-wasi -mexec-model=reactor -Wl,--stack-first -O2 -g -o $@ $<

%: %.c $(HEADERS)
	$(CC) -O2 -ffp-contract=off -o $@ $< -lm
