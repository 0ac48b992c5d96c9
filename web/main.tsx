import { render } from 'preact';
import { App } from './app.tsx';
import { followFleet } from './lib/fleet.ts';
import { startRouter } from './lib/router.ts';
import { followSession } from './lib/session.ts';
import { applyTheme } from './lib/theme.ts';

applyTheme();
startRouter();
followSession();
followFleet();
render(<App />, document.getElementById('app') ?? document.body);
