/** Immutable records keyed by users' names, which may well be "constructor". */

export function entry<T>(record: Record<string, T> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}

/** A copy with `name` set to `value`, or without it if that is undefined. */
export function withEntry<T>(record: Record<string, T> | undefined, name: string, value: NoInfer<T> | undefined) {
  const entries = Object.entries({ ...record, [name]: value });
  return Object.fromEntries(entries.filter(([, kept]) => kept !== undefined)) as Record<string, T>;
}

export function withMember(list: string[] | undefined, name: string, member: boolean): string[] {
  const others = (list ?? []).filter((other) => other !== name);
  return member ? [...others, name] : others;
}

export const same = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

/** A copy without the entries that are undefined, false or empty. Null stays: it is an infinite cost. */
export function withoutBlanks<T extends object>(record: T): T {
  const says = (value: unknown) =>
    value && typeof value === "object" ? Object.keys(value).length > 0 : value !== undefined && value !== false;
  return Object.fromEntries(Object.entries(record).filter(([, value]) => says(value))) as T;
}
