A := a.cu \
 b.cu
B += $(A:.cu=.o)
all: ${B} | x
$(B): ; true
