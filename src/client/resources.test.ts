import { expect, test } from 'vitest';
import { applied, blob, minute, now } from '../../test/support/facts.ts';
import { emptyLedger } from '../model/records/ledger.ts';
import { toIndexBlob } from '../model/records/resources.ts';
import { timestamp } from '../support/time.ts';
import { readResources } from './resources.ts';

const masked = 'x.a["(sensitive value)"]';
const blobs = {
  'index-hash': toIndexBlob([
    [masked, 'x', 'p/x', '1'],
    [masked, 'x', 'p/x', '2'],
    ['provider["p/x"]', 'provider', '', 'p/x@1.0.0'],
  ]),
  'addresses-hash': Buffer.from('["x.settled"]'),
};
const client = { readBlob: async (_, { hash }) => blobs[hash] };
const version = (serial) => ({ lineage: 'l', serial });
const index = { blob: blob('index'), count: 2, state: version(2) };
const [settledAt, longAgo] = [now - minute, now - 9 * minute];
const ledgerWith = (more) => applied({ resources: blob('addresses'), state: version(2), ...more });
const [indexed, settled] = [[masked, masked], ['x.settled']];

test.each([
  ['has never been read', emptyLedger, [], undefined],
  ['was indexed after the baseline', ledgerWith({ index, indexedAt: now }), indexed, now],
  ['was indexed by the job of the baseline', ledgerWith({ index, indexedAt: longAgo }), indexed, longAgo],
  ['has changed unread', ledgerWith({ index, indexedAt: now, state: version(3) }), indexed, now],
  ['could not be indexed', ledgerWith({ index, indexedAt: longAgo, state: version(3) }), settled, settledAt],
  ['has lost its index', ledgerWith({ index: { ...index, blob: blob('index', 'gone') } }), settled, settledAt],
  ['was indexed by a release that noted no time', ledgerWith({ index, checked: { at: now } }), indexed, now],
  ['was read by a release without an index', ledgerWith({}), settled, settledAt],
])('the resources of a state that %s', async (_, ledger, addresses, at) => {
  expect(await readResources(client, { ledger })).toEqual({
    items: addresses.map((address) => ({ address })),
    asOf: at && timestamp(at),
  });
});
