# Steps through the second call by instruction, and the third by line.
tbreak *stepped if calls_made == 1
tbreak *stepped if calls_made == 2
run
while calls_made == 1
  stepi
end
echo stepi got past\n
continue
while calls_made == 2
  next
end
echo next got past\n
continue
