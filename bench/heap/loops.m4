define(`upto', `ifelse(eval($1 < $2), 1, `$3($1)upto(incr($1), $2, `$3')')')dnl
define(`remember', `define(`name$1', `value of $1')pushdef(`last', $1)translit(name$1, a-z, A-Z)
popdef(`last')')dnl
upto(0, 60000, `remember')dnl
