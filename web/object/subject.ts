import type { ObjectName } from '../../src/model/objects.ts';
import type { Overview } from '../../src/server/api/schemas.ts';

/** The object that a page is about. */
export interface Subject {
  object: ObjectName;
  /** Of its page, and in the API. */
  path: string;
  /** Changes when whatever has been loaded about it may be out of date. */
  version: string;
  overview: Overview;
  /** Loads everything again, without waiting for the stream to tell of a change. */
  refresh(): void;
}
