"""The server's connection to the browser, for JupyterLab and for slides."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class WithoutDelay(ZMQChannelsWebsocketConnection):
    """Sends each message at once. TCP would hold a panel's small messages back for about 40 ms."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()
