import type { SignOuts } from '../../server/console-home.ts';
import type { Database } from './database.ts';

export const signOutsIn = (db: Database): SignOuts => ({
  async add(id, until) {
    db.transaction(() => {
      db.run('DELETE FROM sign_outs WHERE until < ?', Date.now());
      db.run('INSERT OR IGNORE INTO sign_outs VALUES (?, ?)', id, until);
    });
  },
  has: async (id) => db.get('SELECT 1 FROM sign_outs WHERE id = ?', id) !== undefined,
});
