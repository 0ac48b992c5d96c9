// Blobs that hold secrets. Records name a blob by its hash, and more people may read records than blobs, so each holds
// a salt: without it, the hash could be used to test guesses at a password.

export const toPrivateBlob = (salt: string, value: unknown): Buffer => Buffer.from(JSON.stringify({ salt, value }));

export const fromPrivateBlob = <T>(blob: Buffer): T => JSON.parse(blob.toString()).value;
