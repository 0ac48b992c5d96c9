// Takes the signature out of a commit or a tag, as gitformat-signature(5) describes. Texts are the object's bytes as latin1.

export interface Signed {
  /** What was signed. */
  payload: string;
  signature?: string;
}

export function splitCommit(object: string): Signed {
  const end = object.indexOf('\n\n') + 1 || object.length;
  // A header goes on in the lines that start with a space.
  const headers = object.slice(0, end).split(/(?<=\n)(?! )/);
  const signatures = headers.filter((header) => header.startsWith('gpgsig '));
  return {
    payload: headers.filter((header) => !/^gpgsig(-sha256)? /.test(header)).join('') + object.slice(end),
    signature: signatures.map((header) => header.slice('gpgsig '.length).replaceAll('\n ', '\n')).join('') || undefined,
  };
}

const markers = ['PGP SIGNATURE', 'SSH SIGNATURE', 'SIGNED MESSAGE'].map((name) => `\n-----BEGIN ${name}-----`);

/** The last signature counts, since the message may quote another. */
export function splitTag(object: string): Signed {
  const start = Math.max(...markers.map((marker) => object.lastIndexOf(marker))) + 1;
  return start ? { payload: object.slice(0, start), signature: object.slice(start) } : { payload: object };
}
