"""What every layer uses: errors and notes, limits on memory and disk, and progress bars."""
