// Reaching what JavaScript hides: closures, module variables and private fields.
// An inspected world runs its own rewriting of the bundle, in which every line stays where it was.

import type { Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { type Copy, compile, manifest } from './program.ts';

/** The variables of one call of a function, or of the modules. */
export interface Scope {
  /** The line that opens it. */
  site: number;
  /** Runs code inside it. */
  evaluate: (code: string) => unknown;
  /** Has a getter and a setter for each of its variables. */
  holder?: object;
}

/** A private `#name` becomes a plain property that starts with this letter. */
export const PRIVATE = '\u01c2';

/** A loop may open the same scope any number of times. */
const MAX_PER_SITE = 16;

/** While `kept` is set, it gains each scope that opens. */
export const opening = { kept: undefined as Scope[] | undefined };

function keep(site: number, evaluate: Scope['evaluate']): void {
  const { kept } = opening;
  if (kept && kept.filter((scope) => scope.site === site).length < MAX_PER_SITE) kept.push({ site, evaluate });
}

let copier: (() => Copy) | undefined;

/** A fresh copy of the modules, whose scopes can be kept. */
export function inspectedCopy(): Copy {
  return (copier ??= compile(exposeScopes(exposePrivates(manifest.code)), { keep }))();
}

function exposePrivates(code: string): string {
  const declared = new Set(Array.from(code.matchAll(/^ +(?:static )?#([\w$]+)(?: =|;)/gm), (match) => match[1]));
  return code.replace(/#([\w$]+)( in )?/g, (whole: string, name: string, test?: string, at = 0) => {
    if (!declared.has(name)) return whole;
    return test && code[at - 1] !== '.' ? `"${PRIVATE}${name}" in ` : PRIVATE + whole.slice(1);
  });
}

// esbuild prints one statement to a line and indents each block, so these need no parser.
const OPENS_BLOCK = /(\)|=>) \{$/;
const OPENS_CLASS = /\bclass\b[^{]*\{$/;
const FIRST_CASE = /^ *(case\b|default:)/;
const CONTROL = /^ *(\} )?(else )?(if|for|while|switch|catch)\b/;

/** Gives each block that holds a function a way in. The variables of any other end with it. */
function exposeScopes(code: string): string {
  const lines = code.split('\n');
  const sites = new Set([0]); // the bundle's own function, which holds the modules' variables
  const around: { site: number; indent: number }[] = [];
  let inTemplate = false;
  for (const [at, line] of lines.entries()) {
    const continued = inTemplate;
    const ticks = (continued ? line.replace(/\\./g, '') : line.replace(/"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|\\./g, '')).split('`').length - 1;
    if (ticks % 2 === 1) inTemplate = !inTemplate;
    if (continued || line === '') continue;
    const indent = line.search(/\S/);
    while (around.length > 0 && around.at(-1)!.indent >= indent) around.pop();
    const opens = !inTemplate && OPENS_BLOCK.test(line);
    if (/=>|\bfunction\b/.test(line) || (opens && !CONTROL.test(line))) for (const { site } of around) sites.add(site);
    if (opens && !OPENS_CLASS.test(line) && !FIRST_CASE.test(lines[at + 1]) && !/^ *switch\b/.test(line)) around.push({ site: at, indent });
  }
  for (const site of sites) lines[site] += ` const __site = ${site}; __host.keep(__site, (__code) => eval(__code));`;
  return lines.join('\n');
}

/** For each site, the code of its holder. */
const holders = new Map<number, string>();

/** An object with a property for each of a scope's variables. */
export function holderOf(scope: Scope): object {
  if (!holders.has(scope.site)) {
    const names = namesIn(scope).filter((name) => !/^(__|init_|import_|require(_|$)|arguments$)|_exports$/.test(name));
    holders.set(scope.site, `({${names.map((name) => `get ${name}() { return ${name}; }, set ${name}(__value) { ${name} = __value; }`).join()}})`);
  }
  return (scope.holder ??= scope.evaluate(holders.get(scope.site)!) as object);
}

/** Asks the engine which variables a scope has, up to the next site outside it. */
function namesIn({ evaluate }: Scope): string[] {
  const session: Session = new (createRequire(process.execPath)('node:inspector').Session)();
  // A session on its own thread answers before `post` returns.
  const ask = (method: string, params: object): any => {
    let answer: unknown;
    session.post(method, params, (_error, result) => (answer = result));
    return answer;
  };
  const open = ({ objectId }: { objectId: string }) => ask('Runtime.getProperties', { objectId, ownProperties: true });
  Reflect.set(globalThis, Symbol.for('simulate.scope'), evaluate);
  session.connect();
  const { internalProperties } = open(ask('Runtime.evaluate', { expression: 'globalThis[Symbol.for("simulate.scope")]' }).result);
  const names = new Set<string>();
  for (const { value } of open(internalProperties.find(({ name }: { name: string }) => name === '[[Scopes]]').value).result) {
    if (!value?.objectId || /^(Script|Global)/.test(value.description)) break;
    const declared: string[] = open(value).result.map(({ name }: { name: string }) => name);
    if (names.has('__site') && declared.includes('__site')) break;
    for (const name of declared) names.add(name);
  }
  session.disconnect();
  return [...names].filter((name) => /^[\p{ID_Start}$_]/u.test(name) && name !== 'this');
}
