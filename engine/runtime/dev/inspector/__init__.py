"""The inspector, on Dear ImGui. It is imported when it is first opened, and a packed game leaves it out."""
