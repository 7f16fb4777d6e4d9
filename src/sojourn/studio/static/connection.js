// Requests to the studio's server, which answers them one at a time, in order.

export function connect(whenLost) {
  const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";
  const socket = new WebSocket(`ws://${location.host}/socket?token=${encodeURIComponent(token)}`);
  const opened = new Promise((resolve) => (socket.onopen = resolve));
  const waiting = [];
  socket.onclose = whenLost;
  socket.onmessage = ({ data }) => {
    const answer = JSON.parse(data), { resolve, reject } = waiting.shift();
    if ("error" in answer) reject(Object.assign(new Error(answer.error), { conflict: answer.conflict }));
    else resolve(answer.result);
  };
  return async function ask(name, given = {}) {
    await opened;
    socket.send(JSON.stringify({ name, arguments: given }));
    return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
  };
}
