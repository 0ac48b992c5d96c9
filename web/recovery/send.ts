/** Sends a state command. `words` complete "Could not". */
export type Send = (verb: string, words: string, body: object) => void;
