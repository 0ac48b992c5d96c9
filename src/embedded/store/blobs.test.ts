import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { tempDir } from '../../../test/support/files.ts';
import { emptyLedger } from '../../model/records/ledger.ts';
import { blobsOf } from './blobs.ts';
import { openDatabase } from './database.ts';
import { createRecords } from './records.ts';

test('a blob of several rows is kept whole, and dropped whole', async () => {
  const [db, object] = [openDatabase(tempDir()), { namespace: 'default', name: 'app' }];
  const blobs = blobsOf(db, object);
  const rows = () => db.all('SELECT 1 FROM blobs').length;
  const content = randomBytes(5 * 2 ** 20);
  const blob = await blobs.put('outputs', content);
  const empty = await blobs.put('text', Buffer.alloc(0));
  expect([rows(), (await blobs.get(empty))?.length]).toEqual([4, 0]);

  await createRecords(db).commit(object, undefined, { ...emptyLedger, outputs: { blob, names: [] } });
  expect([rows(), (await blobs.get(blob))?.equals(content)]).toEqual([3, true]);
  db.run("DELETE FROM blobs WHERE hash LIKE '%+0001'");
  expect([await blobs.get(blob), rows()]).toEqual([undefined, 0]);
});
