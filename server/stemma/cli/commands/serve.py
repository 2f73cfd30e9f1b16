"""`stemma serve`."""

import click


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted; it is the only way.")
def command() -> None:
    """Run the language server on standard input and output."""
    from stemma.lsp.serve import serve

    serve()
