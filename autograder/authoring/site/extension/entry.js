// JupyterLab loads an extension through `init` and `get`. Written out by hand, they let the
// other files here be plain modules, with no build step.
(() => {
  const here = document.currentScript.src;
  let shared;

  async function library(name) {
    const [offer] = Object.values(shared[name]);
    return (await offer.get())();
  }

  (window._JUPYTERLAB ??= {}).boneyard = {
    init(scope) {
      shared = scope;
    },
    async get(file) {
      const { plugin } = await import(new URL(file, here));
      return () => plugin(library);
    },
  };
})();
