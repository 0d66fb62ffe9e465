#pragma once

// Training, prediction and model files. <kermes/mpi.hpp> and <kermes/hdf5.hpp> stay apart, with their libraries'
// headers.
#include <kermes/forest.hpp>
#include <kermes/importance.hpp>
#include <kermes/io.hpp>
#include <kermes/sample_buffer.hpp>
#include <kermes/surrogate.hpp>
#include <kermes/tabulate.hpp>
#include <kermes/train.hpp>
#include <kermes/validity.hpp>
