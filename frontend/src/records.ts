/** Immutable records keyed by users' names, which may well be "constructor". */

export function entry<T>(record: Record<string, T> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}

/** A copy with `name` set to `value`, or without it if that is undefined. */
export function withEntry<T>(record: Record<string, T> | undefined, name: string, value: T | undefined) {
  const entries = Object.entries({ ...record, [name]: value });
  return Object.fromEntries(entries.filter(([, kept]) => kept !== undefined)) as Record<string, T>;
}

export function withMember(list: string[] | undefined, name: string, member: boolean): string[] {
  const others = (list ?? []).filter((other) => other !== name);
  return member ? [...others, name] : others;
}

export const same = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);
