"""`stemma serve`."""

import gc

import click


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted; it is the only way.")
def command() -> None:
    """Run the language server on standard input and output."""
    # Loading the protocol's types makes no garbage, and much for the collector to look through.
    gc.disable()
    from stemma.lsp.serve import serve

    gc.freeze()
    gc.enable()
    serve()
