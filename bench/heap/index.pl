# Builds an index from each word to its places, and sorts it.
my %places;
while (my $line = <>) {
    my $column = 0;
    push @{$places{lc $_}}, {line => $., column => $column++} for $line =~ /(\w+)/g;
}
print join(' ', $_, map { "$_->{line}:$_->{column}" } @{$places{$_}}), "\n" for sort keys %places;
