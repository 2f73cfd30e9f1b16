"""Telling a client that its views of decisions may be out of date."""

from stemma.lsp.server import Server


def register(server: Server) -> None:
    def announce() -> None:
        # Clients that do not know the notification would log a complaint for each.
        experimental = server.client_capabilities.experimental
        if isinstance(experimental, dict) and "stemma" in experimental:
            server.protocol.notify("stemma/didChangeDecisions", {})

    server.folders.listeners.append(announce)
