"""`stemma mcp` over stdio, with the SDK's own client."""

import json
import os
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from stemma.verify.trust import grant, is_trusted

SHOP = """
    #- shop/tax.py
    def rate(net: int) -> int:
        return net * 19 // 100
    #- shop/cart.py
    from shop.tax import rate as vat

    def total(net):
        "Adds what `shop.tax.rate` gives."
        return net + vat(net)
    #- tests/test_cart.py
    from shop.cart import total

    def test_total():
        assert total(100) == 119
        assert total(200) == 238
"""


class Agent:
    def __init__(self, client):
        self.client = client

    async def ask(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    async def refused(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        assert "Traceback" not in result.content[0].text
        return result.content[0].text


@asynccontextmanager
async def agent_in(project):
    arguments = ["-m", "stemma", "mcp", str(project.root)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as client:
        yield Agent(client)


async def test_an_agent_reads_decides_and_sees_its_own_edits(project):
    project.commit("Round the tax down\n\nThe auditors forbid fractions of a cent.", SHOP)
    async with agent_in(project) as agent:
        tools = {tool.name: tool for tool in (await agent.client.list_tools()).tools}
        reading = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
        assert reading == {"why", "search", "callers", "impact", "check", "mutants"}
        assert tools.keys() - reading == {"resolve", "fix", "verify", "decide"}
        options = {name for tool in tools.values() for name in tool.input_schema["properties"]}
        assert options.isdisjoint({"trust", "python", "context", "session"})

        assert "The auditors forbid fractions" in await agent.ask("why", target="rate")
        assert "Round the tax down" in await agent.ask("why", target="rate", full=True)
        assert "Round the tax down" in await agent.ask("search", text="auditors")
        assert await agent.ask("callers", target="rate") == "shop/cart.py:5  total  (call 100%)"
        assert "tests/test_cart.py::test_total" in await agent.ask("impact", targets=["rate"])
        assert await agent.ask("check") == "No findings."

        said = await agent.ask("decide", title="Tax is whole", why="Ledgers.", targets=["rate"])
        assert "Ledgers." in project.read(said.rpartition(" in ")[2])
        assert "Tax is whole" in await agent.ask("why", target="shop/tax.py:1")

        project.write("#- shop/tax.py\ndef levy(net):\n    return net // 5  # ADR-0099\n")
        assert "shop/tax.py:1  levy" in await agent.ask("search", text="levy", only="code")
        assert "shop/tax.py:2: warning[broken-citation]" in await agent.ask("check", limit=5)
        assert "levy" in await agent.ask("impact")

        mutant = {"id": "1", "mutatorName": "number", "replacement": "6", "status": "Survived"}
        mutant["location"] = {"start": {"line": 2, "column": 19}, "end": {"line": 2, "column": 20}}
        file = {"language": "python", "source": project.read("shop/tax.py"), "mutants": [mutant]}
        report = {"schemaVersion": "1", "files": {"shop/tax.py": file}}
        (project.root / "report.json").write_text(json.dumps(report))
        survivors = await agent.ask("mutants", report="report.json")
        assert "1 survived" in survivors and "shop/tax.py:2" in survivors

        assert "outside" in await agent.refused("mutants", report="../report.json")
        assert "is named `nothing`" in await agent.refused("why", target="nothing")
        assert "limit" in await agent.refused("search", text="tax", limit=0)


async def test_code_runs_only_once_the_user_trusts_it(project):
    project.commit("Start", SHOP)
    project.git("checkout", "-q", "-b", "other")
    tax = project.read("shop/tax.py")
    project.commit("Add a fee", f"#- shop/tax.py\n{tax}\n\ndef fee():\n    return 1\n")
    project.git("checkout", "-q", "main")
    project.commit("Add a tip", f"#- shop/tax.py\n{tax}\n\ndef tip():\n    return 2\n")
    project.git("merge", "other", check=False)
    settings = os.path.join(os.environ["XDG_CONFIG_HOME"], "stemma")
    os.makedirs(settings)
    with open(os.path.join(settings, "config.toml"), "w") as file:
        file.write(f"python = {json.dumps(sys.executable)}\n")

    async with agent_in(project) as agent:
        preview = await agent.ask("resolve")
        assert "1 file resolved" in preview and "not trusted" in preview
        assert "--trust" not in preview and "<<<<<<<" in project.read("shop/tax.py")
        await agent.ask("resolve", apply=True)
        assert "<<<<<<<" not in project.read("shop/tax.py")
        project.commit("Merge")

        right = project.read("shop/tax.py")
        (project.root / "shop/tax.py").write_text(right.replace("net * 19", "net + 19"))
        assert "`stemma trust`" in await agent.refused("fix", trust=True)
        assert "`stemma trust`" in await agent.refused("verify", target="rate")
        assert not is_trusted(project.root)

        grant(project.root)
        assert "no options" in await agent.refused("fix", tests=["-x"])
        assert "Refuted: rate" in await agent.ask("verify", target="rate", budget=120)
        patch = await agent.ask("fix", tests=["tests/test_cart.py"], apply=True, budget=120)
        assert "+    return net * 19 // 100" in patch
        assert project.read("shop/tax.py") == right
