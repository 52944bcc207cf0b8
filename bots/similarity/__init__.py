"""How much of their own code bots have in common. It only reads them: nothing here compiles or runs one."""
