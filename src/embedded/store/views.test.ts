import { expect, test } from 'vitest';
import { applied, claimOf, resultOf, savedPlan } from '../../../test/support/facts.ts';
import { tempDir } from '../../../test/support/files.ts';
import { idOf, keyOf } from '../../model/objects.ts';
import { toIndexBlob } from '../../model/records/resources.ts';
import { holdsOn } from '../../plan/approval/hold.ts';
import { packIdentities } from '../../plan/ownership/identity.ts';
import { blobsOf } from './blobs.ts';
import { openDatabase } from './database.ts';
import { readTerraform, writeRow } from './objects.ts';
import { createRecords } from './records.ts';
import { currentView } from './views.ts';

const address = 'aws_s3_bucket.logs';
const resources = [[address, 'aws_s3_bucket', 'hashicorp/aws', 'logs', 'arn:aws:s3:::logs']];

async function addOwner(db, name, more = {}) {
  const object = { namespace: 'default', name };
  writeRow(db, idOf('Terraform', object), { content: { kind: 'Terraform', spec: {} }, generation: 1, createdAt: 0 });
  const blob = await blobsOf(db, object).put('index', toIndexBlob(resources));
  const index = { blob, of: '', state: { lineage: name, serial: 1 }, count: 1, identities: packIdentities(resources) };
  await createRecords(db).commit(object, undefined, applied({ index, ...more }));
  return readTerraform(db, object).object;
}

test('a plan that no controller has recorded yet is seen with what it does to shared resources', async () => {
  const db = openDatabase(tempDir());
  const claim = claimOf('plan');
  const object = await addOwner(db, 'a', { claim });
  await addOwner(db, 'b');
  const changes = await blobsOf(db, object).put(
    'changes',
    Buffer.from(JSON.stringify([{ address, action: 'delete' }])),
  );
  const result = JSON.stringify(resultOf({ type: 'changes', plan: savedPlan({ changes }) }));
  db.run("INSERT INTO jobs (id, key, runner, result) VALUES (?, ?, '', ?)", claim.id, keyOf(object), result);

  const { facts, status } = currentView(db, object);
  expect(status.sharedResources).toEqual([
    { address, other: 'b', otherAddress: address, unique: true, action: 'delete' },
  ]);
  expect(holdsOn(facts.ledger.run, facts.ledger)).toEqual([expect.stringContaining('another object manages too')]);
});
