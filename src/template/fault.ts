/** Why a template cannot be rendered. The message may name parts of the template, but never a value. */
export class Fault extends Error {
  constructor(
    message: string,
    /** The offset in the template's text, which the nearest caller that knows it fills in. */
    public at?: number,
  ) {
    super(message);
  }
}

/** Raised by `fail` and `required`. The reason may be made from data, so it is kept apart from the message. */
export class Refusal extends Fault {
  constructor(readonly reason: string) {
    super('the template stopped with a computed message, which is hidden because it may hold a secret');
  }
}

export function raise(message: string, at?: number): never {
  throw new Fault(message, at);
}
