// What a web server needs so that a page at ORIGIN may read it. Each rule is complete, for private logs too: before it
// sends a token or a password, the browser asks by OPTIONS without them, and the server must let that through.

const NGINX = `# First in the server block.
# Repeat these four in a location with its own add_header.
add_header Access-Control-Allow-Origin "ORIGIN" always;
add_header Access-Control-Allow-Headers "Authorization, Range" always;
add_header Access-Control-Expose-Headers "Content-Range, WWW-Authenticate" always;
add_header Access-Control-Max-Age 600 always;
# The browser asks this before it sends a token.
if ($request_method = OPTIONS) { return 204; }
# Or a 416 would get each header twice.
error_page 416 @past_end;
location @past_end { add_header Cache-Control no-store always; return 416; }`;

const CADDY = `# In the site block
header {
  Access-Control-Allow-Origin "ORIGIN"
  Access-Control-Allow-Headers "Authorization, Range"
  Access-Control-Expose-Headers "Content-Range, WWW-Authenticate"
  Access-Control-Max-Age 600
}
@preflight method OPTIONS
handle @preflight {
  respond 204
}
# A password is checked first, and its refusal comes here
handle_errors {
  respond @preflight 204
}`;

const APACHE = `# In the VirtualHost block; needs mod_headers, mod_alias
Header always set Access-Control-Allow-Origin "ORIGIN"
Header always set Access-Control-Allow-Headers "Authorization, Range"
Header always set Access-Control-Expose-Headers "Content-Range, WWW-Authenticate"
Header always set Access-Control-Max-Age 600
<If "%{REQUEST_METHOD} == 'OPTIONS'">
  Require all granted
  Redirect 204
</If>`;

export const SERVER_CORS_RULES = { nginx: NGINX, Caddy: CADDY, Apache: APACHE };
