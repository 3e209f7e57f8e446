// The package ships no types.
declare module 'prismarine-physics';
