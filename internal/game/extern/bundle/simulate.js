// What a game's code gets from `import ... from 'simulate'`. The host checks a room config as it loads.

export const once = __host.once;

export const u8 = 'u8', u16 = 'u16', u32 = 'u32', i8 = 'i8', i16 = 'i16', i32 = 'i32';
export const f32 = 'f32', f64 = 'f64', bool = 'bool', radians = 'radians', degrees = 'degrees';

export const entity = (fields, options) => ({ ...options, fields });

export const defineRoom = (schema, config) => ({ ...config, schema });
