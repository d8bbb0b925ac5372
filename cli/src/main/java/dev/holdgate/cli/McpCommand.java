package dev.holdgate.cli;

import picocli.CommandLine.Command;

@Command(
        name = "mcp",
        description = "Stand between an MCP client and a server, and make an act of all that can carry data.",
        subcommands = {McpPinCommand.class, McpRunCommand.class})
final class McpCommand {}
