// What Emscripten links in for webgl.c, and in place of two of its own OpenGL functions.
/* global GL, GLctx, LibraryManager, mergeInto */
"use strict";

mergeInto(LibraryManager.library, {
    webgl_create__deps: ["$GL"],
    webgl_create: function () {
        const settings = { antialias: false, depth: false, powerPreference: "high-performance" };
        const context = typeof OffscreenCanvas === "function"
            && new OffscreenCanvas(1, 1).getContext("webgl2", settings);
        if (!context) return 0;
        context.getExtension("WEBGL_debug_renderer_info");
        return GL.registerContext(context, { majorVersion: 2 });
    },

    webgl_enter: function (handle) {
        return GL.makeContextCurrent(handle) && !GLctx.isContextLost();
    },

    // A page may have only a few contexts, so this one must not wait for the garbage collector.
    webgl_destroy: function (handle) {
        const loser = GL.getContext(handle).GLctx.getExtension("WEBGL_lose_context");
        if (loser) loser.loseContext();
        GL.deleteContext(handle);
    },

    // WebGL tells of a lost context only once, and by a code of its own.
    glGetError: function () {
        const GL_CONTEXT_LOST = 0x507, code = GLctx.getError() || GL.lastError;
        GL.lastError = 0;
        return GLctx.isContextLost() ? GL_CONTEXT_LOST : code;
    },

    // Browsers return from finish() at once, and the pacer would time nothing. Reading does wait.
    glFinish: function () {
        const target = GLctx.getParameter(GLctx.READ_FRAMEBUFFER_BINDING);
        GLctx.bindFramebuffer(GLctx.READ_FRAMEBUFFER, null);
        GLctx.readPixels(0, 0, 1, 1, GLctx.RGBA, GLctx.UNSIGNED_BYTE, new Uint8Array(4));
        GLctx.bindFramebuffer(GLctx.READ_FRAMEBUFFER, target);
    },
});
