// The lock is all room code.
export {};
