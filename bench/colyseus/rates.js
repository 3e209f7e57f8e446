// The same rates as simulate's defaults.
export const TICK_HZ = 60;
export const INPUT_HZ = 60;
export const PATCH_HZ = 30;
