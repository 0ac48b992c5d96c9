/** What git needs to reach one remote. */
export interface Access {
  url: string;
  env: NodeJS.ProcessEnv;
  config: [key: string, value: string][];
  /** Text to keep out of messages. */
  secrets: string[];
}

export type Secret = Partial<Record<string, Buffer>>;

/** Writes a file that only this user can read and that lasts for this fetch, and returns its path. */
export type PrivateFile = (content: string | Buffer, mode?: number) => string;
