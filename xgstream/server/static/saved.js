// A saved page: one match, whose report is in the page itself.

import { byId } from "./dom.js";
import { showReport, showSummary } from "./match.js";

const report = JSON.parse(byId("report").textContent);

byId("match").hidden = false;
showSummary(report.steps.at(-1).update, report.match, report);
showReport(report);
