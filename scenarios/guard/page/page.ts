/** The page at `/`. Anyone may fetch it, so it holds no data. */
export function statusPage(): Response {
  const html = `<!doctype html><html lang="en"><title>Belay</title>
<p>Belay is serving. See <a href="v1/experiments">its experiments</a>.</p></html>`;
  return new Response(html, {
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
    },
  });
}
