// Preloaded into the npm bridges. supergateway has no flag for its address, and listens on all of
// them; mcp-proxy can open a public tunnel. With this, neither reaches beyond loopback.
import net from "node:net";

// eslint-disable-next-line @typescript-eslint/unbound-method -- it is applied to a server below
const listen = net.Server.prototype.listen;

Object.assign(net.Server.prototype, {
  /** @param {unknown[]} given */
  listen(...given) {
    const callbacks = given.filter((argument) => typeof argument === "function");
    Reflect.apply(listen, this, [{ host: "127.0.0.1", port: 0 }, ...callbacks]);
    return this;
  },
});

net.Socket.prototype.connect = () => {
  throw new Error("a bridge under benchmark may not open connections");
};
