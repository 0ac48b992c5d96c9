import { expect, test } from 'vitest';
import { tempDir } from '../../../test/support/files.ts';
import { openDatabase, readMeta } from './database.ts';

test('other writes wait for the disk after an unsynced one, also if that has failed', () => {
  const db = openDatabase(tempDir());
  const insert = () => db.runUnsynced('INSERT INTO meta VALUES (?, ?)', 'name', 'value');
  const full = { synchronous: 2 };
  expect(insert()).toBe(1);
  expect(readMeta(db, 'name')).toBe('value');
  expect(db.get('SELECT synchronous FROM pragma_synchronous')).toEqual(full);
  expect(insert).toThrow(/UNIQUE/);
  expect(db.get('SELECT synchronous FROM pragma_synchronous')).toEqual(full);
});
