# A program that uses an installed Throng:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && mpirun -n 2 build/lowest SCENE
cmake_minimum_required(VERSION 3.25)
project(Lowest LANGUAGES C)

find_package(Throng REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)

add_executable(lowest lowest.c)
target_link_libraries(lowest PRIVATE Throng::throng MPI::MPI_C)
