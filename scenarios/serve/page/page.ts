import { hash } from "node:crypto";
import type { ExperimentStatus } from "../../../streams/events/live_status.ts";
import charts from "../../inspect/report/html/charts.css" with { type: "text" };
import tips from "../../inspect/report/html/page_script.js" with { type: "text" };
import theme from "../../inspect/report/html/style.css" with { type: "text" };
import frame from "./frame.html" with { type: "text" };
import leads from "./leads.css" with { type: "text" };
import overview from "./overview.css" with { type: "text" };
import { SCRIPT } from "./script.ts";
import own from "./status.css" with { type: "text" };

/** Browsers hash a script after they have made its line breaks alike. */
function source(text: string): string {
  return `'sha256-${hash("sha256", text.replaceAll("\r\n", "\n"), "base64")}'`;
}

/** Markup, and the content security policy that it must be served under. */
export interface Page {
  readonly text: string;
  readonly policy: string;
}

function pageOf(text: string, ...allowed: string[]): Page {
  const closed = ["default-src", "base-uri", "form-action", "frame-ancestors"];
  return { text, policy: [...closed.map((name) => `${name} 'none'`), ...allowed].join("; ") };
}

/** The page at `/`. Anyone may fetch it, so it holds no data. */
export function statusPage(): Page {
  const style = theme + charts + own + leads + overview;
  const head = `<style>${style}</style>\n<script type="module">${tips}</script>
<script type="module">${SCRIPT}</script>\n</head>`;
  return pageOf(
    frame.replace("</head>", () => head),
    `style-src ${source(style)}`,
    `script-src ${source(tips)} ${source(SCRIPT)}`,
    "connect-src 'self'",
    "img-src data:",
  );
}

/** An experiment's part of the page, which the page fetches again and again. */
export async function statusSection(status: ExperimentStatus): Promise<Page> {
  const { paint } = await import("./painter.ts");
  return pageOf(await paint(status));
}
