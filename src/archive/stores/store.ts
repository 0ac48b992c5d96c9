/** The files of an archive, by their paths in it. */
export interface Store {
  /** The paths below a folder, which is empty or ends in a slash. */
  list(folder: string): Promise<string[]>;
  read(path: string): Promise<Buffer>;
  /** The file appears whole or not at all. */
  write(path: string, content: Buffer): Promise<void>;
}
