"""Makes the standard pools of an unchanged program tunable. ../../README.md has the method."""
