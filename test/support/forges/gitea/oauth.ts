// Gitea gives out a refresh token only after a sign-in and a consent, as from a browser.
import { password } from './server.ts';

/** The keys of a Secret for an application that the bot has authorized. */
export async function giteaOAuthSecret(gitea) {
  // It is never visited: the code is read from the redirect.
  const redirect_uri = `${gitea.url}/callback`;
  const application = { name: 'previews', redirect_uris: [redirect_uri], confidential_client: true };
  const { client_id, client_secret } = await gitea.api('bot', 'POST', '/user/applications/oauth2', application);
  const cookies = {};

  async function visit(path, form) {
    const response = await fetch(gitea.url + path, {
      method: form ? 'POST' : 'GET',
      redirect: 'manual',
      headers: {
        cookie: Object.entries(cookies)
          .map((pair) => pair.join('='))
          .join('; '),
      },
      body: form && new URLSearchParams({ ...form, _csrf: cookies._csrf }),
    });
    for (const [name, value] of response.headers.getSetCookie().map((line) => line.split(/[=;]/)))
      cookies[name] = value;
    return { location: response.headers.get('location'), text: await response.text() };
  }

  await visit('/user/login', { user_name: 'bot', password });
  const request = { client_id, redirect_uri, state: 'state' };
  await visit(`/login/oauth/authorize?${new URLSearchParams({ ...request, response_type: 'code' })}`);
  const { location } = await visit('/login/oauth/grant', { ...request, granted: 'true' });
  const code = new URL(location).searchParams.get('code');
  const form = { grant_type: 'authorization_code', client_id, client_secret, redirect_uri, code };
  const { refresh_token } = JSON.parse((await visit('/login/oauth/access_token', form)).text);
  return { oauthClientID: client_id, oauthClientSecret: client_secret, oauthRefreshToken: refresh_token };
}
