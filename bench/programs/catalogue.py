"""Every program of the benchmark, by name, in the order of its rows."""

import h_rows
import l_rows
import w01_chains
import w02_stencils
import w03_shallow_water
import w04_cavity
import w05_lattice
import w06_bodies
import w07_rows
import w08_tridiagonal
import w09_solvers
import w10_scatter
import w11_products

PROGRAMS = {
    program.name: program
    for program in (
        *w01_chains.PROGRAMS,
        *w02_stencils.PROGRAMS,
        *w03_shallow_water.PROGRAMS,
        *w04_cavity.PROGRAMS,
        *w05_lattice.PROGRAMS,
        *w06_bodies.PROGRAMS,
        *w07_rows.PROGRAMS,
        *w08_tridiagonal.PROGRAMS,
        *w09_solvers.PROGRAMS,
        *w10_scatter.PROGRAMS,
        *w11_products.PROGRAMS,
        *h_rows.PROGRAMS,
        *l_rows.PROGRAMS,
    )
}
