// Every page works without these; they make it quicker and keep what was typed.
import "./requests.js";
import "./focus.js";
import "./controls.js";
import "./keys.js";
import "./lists.js";
import "./drafts.js";
import "./held.js";
import "./selection.js";
import "./counts.js";
import "./results.js";
