// What an adapter's process tells simulate. The messages of one millisecond share a frame,
// since a write for each snapshot would cost both processes more than the snapshot does.

import { type Kind, reply } from './pipe.ts';

/** As in the Go package `nodeadapter`. A fault is the frame protocol's own message. */
export enum Message { Ready = 224, Refused, Joined, Snapshot, Closed, Pong, Lost, Note }

let due = false;

function flush(): void {
  due = false;
  reply.send();
}

/** Begins a message, which is sent with the next frame. */
export function tell(message: Message): typeof reply {
  if (!due) setTimeout(flush, 1);
  due = true;
  return reply.begin(message as number as Kind);
}

const noted = new Set<string>();

/** Adds a sentence to the report, once for each topic. */
export function note(topic: string, sentence: string): void {
  if (!noted.has(topic)) tell(Message.Note).text(sentence);
  noted.add(topic);
}

/** Ends the run over a mistake in how it was set up. */
export function refuse(mistake: string): never {
  tell(Message.Refused).text(mistake).send();
  throw new Error(mistake);
}
